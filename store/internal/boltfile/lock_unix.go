//go:build unix

package boltfile

import (
	"os"
	"syscall"
)

// release unlocks and closes a file that is still mapped. Closing is not enough, since the mapping would keep the lock.
func release(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

// lockAlone turns the shared lock of a file that was opened for reading into an exclusive one.
func lockAlone(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}
