package main

import (
	"os"
	"strconv"
	"strings"
)

var tuned = func() map[string]float64 {
	m := map[string]float64{}
	for _, kv := range strings.Fields(os.Getenv("TUNE")) {
		k, v, _ := strings.Cut(kv, "=")
		m[k], _ = strconv.ParseFloat(v, 64)
	}
	return m
}()

func W(name string, def float64) float64 {
	if v, ok := tuned[name]; ok {
		return v
	}
	return def
}
func WF(name string, def float64) float32 { return float32(W(name, def)) }
