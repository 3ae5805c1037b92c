package session

// KeepNewest appends items to a list that is oldest first, and drops the oldest past limit.
func KeepNewest[T any](limit int, list []T, items ...T) []T {
	list = append(list, items...)
	return list[max(len(list)-limit, 0):]
}
