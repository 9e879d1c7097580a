// The one back end of macOS, which has no promises of its own.

package main

var (
	systemPromises []promise
	oldBackends    map[string]backend
)

func testBackends() map[string]backend { return map[string]backend{"seatbelt": backends(nil)[0]} }
