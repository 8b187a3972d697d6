package files

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pkg/xattr"
)

// attributeStore holds the calls for extended attributes, which tests replace. Linux keeps an ACL as one of them.
type attributeStore struct {
	list   func(path string) ([]string, error)
	get    func(path, name string) ([]byte, error)
	set    func(f *os.File, name string, value []byte) error
	remove func(f *os.File, name string) error
}

var systemAttributes = attributeStore{xattr.List, xattr.Get, xattr.FSet, xattr.FRemove}

// ofOldContent are the attributes that vouch for a file's bytes, and that the kernel drops or renews on any write.
var ofOldContent = []string{"security.capability", "security.ima", "security.evm"}

func isACL(name string) bool { return strings.HasPrefix(name, "system.") }

// keep gives f the attributes of the file that it replaces, and returns a failure for each that is lost.
// An ACL that cannot be made the same is an error, since other people could then read or write the file.
func (s attributeStore) keep(f *os.File, old string) (lost []error, err error) {
	names, err := s.list(old)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	inherited, listErr := s.list(f.Name())
	if err := errors.Join(err, listErr); err != nil {
		return nil, attributeFailure("its extended attributes cannot be listed", err)
	}
	for _, name := range inherited {
		if isACL(name) && !slices.Contains(names, name) {
			if err := s.remove(f, name); err != nil {
				return nil, attributeFailure("it would gain its folder's default ACL, "+name, err)
			}
		}
	}
	for _, name := range names {
		switch err := s.copy(f, old, name); {
		case err != nil && isACL(name):
			return nil, attributeFailure("its ACL, "+name+", cannot be kept", err)
		case err != nil:
			lost = append(lost, attributeFailure("its extended attribute "+name+" could not be kept", err))
		}
	}
	return lost, nil
}

func (s attributeStore) copy(f *os.File, old, name string) error {
	if slices.Contains(ofOldContent, name) {
		return nil
	}
	value, err := s.get(old, name)
	if err != nil {
		return err
	}
	// The system may have given f the same label already, and yet not let this user set one.
	if given, err := s.get(f.Name(), name); err == nil && bytes.Equal(given, value) {
		return nil
	}
	return s.set(f, name, value)
}

// attributeFailure leaves out the library's words, which name the temporary file.
func attributeFailure(what string, err error) error {
	if failure, ok := errors.AsType[*xattr.Error](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s: %w", what, err)
}
