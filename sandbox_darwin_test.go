// The one back end of macOS, which has no promises of its own.

package main

var systemPromises []promise

func testBackends() map[string]backend { return map[string]backend{"seatbelt": backends(nil)[0]} }
