package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
)

type Change struct {
	Name string
	Old  []byte // what the file held when it was read; nil if it was not read, and need not exist
	New  []byte
}

// SavedLike returns a text in the encoding and with the line ends of a rules file's present data, which must decode.
func SavedLike(data, text string) string {
	src, encoding, _ := textfile.Decode("", data, limit.RulesBytes)
	return encoding.Encode(strings.ReplaceAll(text, "\n", textfile.LineEnd(src.Text)))
}

var (
	errInterrupted = errors.New("interrupted")
	errChanged     = errors.New("it has changed since it was read")
	errReadOnly    = errors.New("it is read-only")
	errFolder      = fmt.Errorf("%w in its folder, where the new text is written first", fs.ErrPermission)
	errIrregular   = errors.New("it is not a regular file")
)

// Write makes the changes. Whatever goes wrong, each file is wholly old or wholly new, no temporary file stays,
// and the error says which files were written. A file that would not change is not touched.
// Warn gets a line for each extended attribute that a written file has lost.
func Write(warn func(line string), changes ...Change) error {
	if len(changes) == 1 && changes[0].Old == nil && isStream(changes[0].Name) {
		return Failure("write", changes[0].Name, writeStream(changes[0]))
	}
	ctx, stop := catchSignals()
	defer stop()
	return systemDisk(warn).write(ctx, changes)
}

// catchSignals turns the signals that would end the program into a cancelled context, so that it can clean up.
func catchSignals() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), signals...)
}

// disk holds the operations that tests replace, to make them fail.
type disk struct {
	fill       func(f *os.File, data []byte) error
	rename     func(from, to string) error
	attributes attributeStore
	warn       func(line string)
}

func systemDisk(warn func(line string)) disk { return disk{fill, os.Rename, systemAttributes, warn} }

func fill(f *os.File, data []byte) error {
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Sync()
}

// staged is a change whose new content waits beside its file.
type staged struct {
	Change
	target, temp string
	lost         []error // attributes that the new file lacks
}

func (d disk) write(ctx context.Context, changes []Change) error {
	all := xslices.Map(changes, func(c Change) staged { return staged{Change: c, target: Resolve(c.Name)} })
	defer func() {
		for _, s := range all {
			if s.temp != "" {
				_ = os.Remove(s.temp) // the first failure is the one to report
			}
		}
	}()
	if err := d.prepare(ctx, all); err != nil {
		return fmt.Errorf("%w\nno file was changed", err)
	}
	// Renames are quick, so an interrupt from here on lets them finish.
	var written []string
	for i, s := range all {
		if s.temp == "" {
			continue
		}
		if err := d.rename(s.temp, s.target); err != nil {
			if len(written) == 0 {
				return fmt.Errorf("%w\nno file was changed", Failure("write", s.Name, err))
			}
			return fmt.Errorf("%w\nonly these were written: %s", Failure("write", s.Name, err), strings.Join(written, ", "))
		}
		all[i].temp = ""
		written = append(written, s.Name)
		for _, loss := range s.lost {
			d.warn(fmt.Sprintf("warning: %s was written, but %v", s.Name, loss))
		}
	}
	return nil
}

// prepare does all that can be done without touching a file.
func (d disk) prepare(ctx context.Context, all []staged) error {
	for i, s := range all {
		if err := d.stage(&all[i]); err != nil {
			return Failure("write", s.Name, err)
		}
		if ctx.Err() != nil {
			return errInterrupted
		}
	}
	for _, s := range all {
		if s.temp != "" && s.Old != nil && !hasContent(s.target, s.Old) {
			return Failure("write", s.Name, errChanged)
		}
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	return nil
}

func (d disk) stage(s *staged) error {
	info, err := os.Stat(s.Name)
	mode := fs.FileMode(0o600) // until it has the file's own
	switch {
	case errors.Is(err, fs.ErrNotExist) && !os.IsPathSeparator(s.Name[len(s.Name)-1]):
		mode = 0o666
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errIrregular
	case hasContent(s.target, s.New):
		return nil
	default:
		if err := writable(s.target, info); err != nil {
			return err
		}
	}
	temp := filepath.Join(filepath.Dir(s.target), ".sclc-"+rand.Text()+".tmp")
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if info != nil && errors.Is(err, fs.ErrPermission) {
		return errFolder
	} else if err != nil {
		return err
	}
	s.temp = temp
	if info != nil {
		keepOwner(f, info)
		// The mode comes last: it would bring an ACL that f has inherited into force.
		if s.lost, err = d.attributes.keep(f, s.target); err == nil {
			err = f.Chmod(info.Mode())
		}
	}
	if err == nil {
		err = d.fill(f, s.New)
	}
	return errors.Join(err, f.Close())
}

// writable checks the file's own permissions, which a rename would ignore.
func writable(path string, info fs.FileInfo) error {
	if info.Mode()&0o222 == 0 {
		return errReadOnly
	}
	// Opening the file for writing would trigger file watchers, so it is done only for another user's file.
	if isOwn(info) && info.Mode()&0o200 != 0 {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}

func hasContent(path string, want []byte) bool {
	if info, err := os.Stat(path); err != nil || info.Size() != int64(len(want)) {
		return false
	}
	got, err := os.ReadFile(path)
	return err == nil && bytes.Equal(got, want)
}

// isStream reports whether the path is a device, a pipe or an open descriptor, which a rename would destroy or miss.
func isStream(path string) bool {
	path = filepath.Clean(path)
	if dir := filepath.Dir(path); path == "/dev/stdout" || path == "/dev/stderr" || dir == "/dev/fd" || dir == "/proc/self/fd" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func writeStream(c Change) error {
	f, err := os.OpenFile(c.Name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(c.New)
	return errors.Join(err, f.Close())
}
