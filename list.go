// Helpers for lists of anything.

package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// filter returns the items that satisfy keep, in a new slice.
func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func mapEach[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// distinct returns the first n different items.
func distinct[T comparable](items []T, n int) (kept []T) {
	for _, item := range items {
		if len(kept) < n && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// bestFirst sorts by a score, and leaves equals in their order.
func bestFirst[T any](items []T, score func(T) float64) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(score(b), score(a)) })
}

// firstFew writes out the first items, and counts the rest.
func firstFew[T any](items []T, most int) (list []string) {
	for i, item := range items {
		if i == most {
			return append(list, fmt.Sprintf("and %d more", len(items)-most))
		}
		list = append(list, fmt.Sprint(item))
	}
	return list
}

// few is how many paths or lines a message names.
const few = 8

// listFew is firstFew on one line.
func listFew[T any](items []T, most int) string { return strings.Join(firstFew(items, most), ", ") }

// listWithin is listFew of as many items as fit in about size bytes.
func listWithin(items []string, size int) string {
	for i, item := range items {
		if size -= len(item + ", "); size < 0 {
			return listFew(items, i)
		}
	}
	return listFew(items, len(items))
}

// fairShare returns the largest cap under which all sizes together fit the budget.
func fairShare(sizes []int, budget int) int {
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := budget / (len(sizes) - i); size > share {
			return max(share, 0)
		}
		budget -= size
	}
	return slices.Max(append(sizes, 0))
}

// inParallel calls work(worker, i) for each i below n, unless ctx ends first.
func inParallel(ctx context.Context, n int, work func(worker, i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for worker := range min(workers(), n) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(worker, i)
			}
		})
	}
	wg.Wait()
}

// workers is bounded because each holds a buffer.
func workers() int { return min(runtime.GOMAXPROCS(0), 16) }
