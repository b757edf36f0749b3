package main

import (
	"context"
	"os"
	"runtime/debug"
)

// memoryLimit keeps garbage from taking the process past 400 MB. The program's file and SQLite's caches come on top.
const memoryLimit = 280 << 20

// paceCollections gives GOMEMLIMIT its default.
func paceCollections(context.Context) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
}
