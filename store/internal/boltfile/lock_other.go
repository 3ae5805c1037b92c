//go:build !unix

package boltfile

import "os"

func release(file *os.File) { _ = file.Close() }

func lockAlone(*os.File) error { return nil }
