// Package lazy puts work off until its result is first needed, and then keeps the result.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the compiled pattern. A program that reviews nothing then compiles nothing, and starts quickly.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Memo keeps the results of one function for the length of one analysis, because a long command repeats itself.
// The zero Memo is ready to use. It is not safe for concurrent use.
type Memo[K comparable, V any] struct{ results map[K]V }

// Get returns the result for key, and calls compute only the first time.
func (m *Memo[K, V]) Get(key K, compute func(K) V) V {
	result, found := m.results[key]
	if !found {
		if m.results == nil {
			m.results = map[K]V{}
		}
		result = compute(key)
		m.results[key] = result
	}
	return result
}
