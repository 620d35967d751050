package res

import "errors"

// Index is items by a key, for Fetch.
func Index[V any](items []V, key func(V) *string) map[string]V {
	index := make(map[string]V, len(items))
	for _, item := range items {
		if k := key(item); k != nil {
			index[*k] = item
		}
	}
	return index
}

// Pages gathers every page of a listing. page gets the last token, nil at first, and returns the next.
func Pages[V any](page func(token *string) (items []V, next *string, err error)) ([]V, error) {
	var all []V
	var token *string
	for {
		items, next, err := page(token)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		switch {
		case next == nil || *next == "":
			return all, nil
		case token != nil && *next == *token:
			return nil, errors.New("AWS's listing repeats a page, and so never comes to its end")
		}
		token = next
	}
}

// Map is f of each item. It is never nil.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
