package socket

import (
	"syscall"
	"unsafe"
)

// These calls never block, so they skip notifying Go's scheduler. Notifying it would cost a busy relay about a tenth of its
// time.

func readNow(fd uintptr, p []byte) (int, error)  { return raw(syscall.SYS_READ, fd, p) }
func writeNow(fd uintptr, p []byte) (int, error) { return raw(syscall.SYS_WRITE, fd, p) }

func raw(call, fd uintptr, p []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p))) //nolint:gosec // The kernel is given p's own length.
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
