package main

var systemPromises []promise

func testBackends() map[string]backend { return map[string]backend{"seatbelt": backends(nil)[0]} }
