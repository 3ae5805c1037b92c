package boltfile

import (
	"errors"
	"os"
	"runtime"

	"assent/internal/atomicfile"
)

// platform is a variable so that a test can play Windows, which neither renames nor removes a file that is open.
var platform = runtime.GOOS

// ReplaceWith puts sound, which Temp made, in place of the damaged file f at path. It returns the file
// to use from now on, also if it fails. An unwritable file stays as it is, and sound then serves only this process.
func (f *File) ReplaceWith(sound *File, path string) (*File, error) {
	switch {
	case f.Unwritable != nil:
		sound.Unwritable = f.Unwritable
		sound.removeOnClose = platform == "windows" || os.Remove(sound.Raw.Name()) != nil
	case platform == "windows":
		return f.replaceClosed(sound, path)
	default:
		// Both files stay locked, so no other process can open either of them meanwhile.
		if err := supersede(path, sound); err != nil {
			return f, err
		}
	}
	_ = f.Close() // Nothing in it is needed any more.
	return sound, nil
}

// replaceClosed closes both files for the rename, and then opens whichever is at path. If another
// process opens the damaged file meanwhile, the rename fails, so no write of that process is lost.
func (f *File) replaceClosed(sound *File, path string) (*File, error) {
	if err := sound.Close(); err != nil {
		return f, err
	}
	_ = f.Close() // If it is still open, the rename says so.
	err := supersede(path, sound)
	current, openErr := attachExisting(path)
	if openErr != nil {
		return f, errors.Join(err, openErr)
	}
	return current, err
}

func supersede(path string, sound *File) error {
	_, err := atomicfile.Supersede(path, sound.Raw.Name(), "damaged")
	return err
}
