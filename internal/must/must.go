// Package must is for the steps of a test's set-up, whose failure is not what the test is about. It panics.
package must

// Do panics with err, unless that is nil.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns value, and treats err as Do does.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
