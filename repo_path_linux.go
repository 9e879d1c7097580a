// How Linux spells a folder: in one way only.

package main

func storedSpelling(path string) string { return path }
