package review

import (
	"context"
	"path"
	"time"

	"assent/review/internal/disk"
	"assent/wire"
)

// rereadWithin bounds the wait for a stalled disk, when a diff is made and when scripts are checked before an answer counts.
const rereadWithin = 2 * time.Second

// Changed returns the name of the first file that no longer holds what was read from it, or "".
// A file that cannot be read again counts as changed.
func Changed(ctx context.Context, read []wire.FileRead) string {
	return fromDisk(ctx, func(ctx context.Context) string {
		files := disk.New(ctx)
		for _, file := range read {
			resolved, _ := files.Resolve(file.Path, true)
			if text, known := files.Head(resolved, wire.MaxText); !known || wire.Sum([]byte(text)) != file.Sum {
				return path.Base(file.Path)
			}
		}
		return ""
	})
}

// fromDisk returns what read finds in time. A call into a stalled file system cannot be cancelled,
// so read runs on its own goroutine. After the deadline it is called again with the expired context, and then skips the disk.
func fromDisk[T any](ctx context.Context, read func(context.Context) T) T {
	ctx, cancel := context.WithTimeout(ctx, rereadWithin)
	defer cancel()
	done := make(chan T, 1)
	go func() { done <- read(ctx) }()
	select {
	case found := <-done:
		return found
	case <-ctx.Done():
		return read(ctx)
	}
}
