package api

import "slices"

// Map returns f of each item. The result is never nil, so an empty list still shows in a reply.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// Unique returns the strings sorted, each once.
func Unique(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// Count returns how many of the conditions hold.
func Count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}
