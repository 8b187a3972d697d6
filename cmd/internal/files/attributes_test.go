package files

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pkg/xattr"
)

const accessACL = "system.posix_acl_access"

// aclFor is how Linux encodes user::rw-, user:UID:rw-, group::r--, mask::rw- and other::---.
func aclFor(uid uint32) []byte {
	const nobody = 1<<32 - 1
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range [][3]uint32{{0x01, 6, nobody}, {0x02, 6, uid}, {0x04, 4, nobody}, {0x10, 6, nobody}, {0x20, 0, nobody}} {
		acl = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(acl, entry[0]|entry[1]<<16), entry[2])
	}
	return acl
}

// rightsOf returns the mode and the attributes of a file.
func rightsOf(t *testing.T, path string) map[string]string {
	info, err := os.Stat(path)
	must(t, err)
	rights := map[string]string{"mode": info.Mode().String()}
	names, err := xattr.List(path)
	if !errors.Is(err, errors.ErrUnsupported) {
		must(t, err)
	}
	for _, name := range names {
		value, err := xattr.Get(path, name)
		must(t, err)
		rights[name] = string(value)
	}
	return rights
}

// On a file system without attributes, this shows that their lack neither stops a write nor draws a warning.
func TestWriteKeepsTheAttributesThatTheFileSystemTakes(t *testing.T) {
	changes := twoFiles(t)
	for _, set := range []struct {
		path, name string
		value      []byte
	}{
		{"a", "user.origin", []byte("the\x00lab")}, {"a", "user.empty", nil}, {"a", accessACL, aclFor(1234)},
		{".", "system.posix_acl_default", aclFor(5678)}, // which b must not gain
	} {
		if err := xattr.Set(set.path, set.name, set.value); err != nil {
			t.Log("this file system refuses:", err)
		}
	}
	must(t, os.Symlink("a", "link"))
	changes[0].Name = "link"
	before := map[string]map[string]string{"a": rightsOf(t, "a"), "b": rightsOf(t, "b")}
	must(t, Write(noWarning(t), changes...))
	if got := folder(t); got != "a=new b=new link=new" {
		t.Errorf("left %s", got)
	}
	for name, want := range before {
		if got := rightsOf(t, name); !maps.Equal(got, want) {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
}

type attributes = map[string]string

// storeOf is a file system in which the file a and the temporary file have these attributes, and one cannot be changed.
func storeOf(old, temp attributes, refused string) attributeStore {
	of := func(path string) attributes {
		if filepath.Base(path) == "a" {
			return old
		}
		return temp
	}
	change := func(f *os.File, name string, do func()) error {
		if name == refused {
			return &xattr.Error{Op: "xattr.fset", Path: f.Name(), Name: name, Err: syscall.EPERM}
		}
		do()
		return nil
	}
	return attributeStore{
		list: func(path string) ([]string, error) { return slices.Sorted(maps.Keys(of(path))), nil },
		get:  func(path, name string) ([]byte, error) { return []byte(of(path)[name]), nil },
		set: func(f *os.File, name string, value []byte) error {
			return change(f, name, func() { temp[name] = string(value) })
		},
		remove: func(f *os.File, name string) error { return change(f, name, func() { delete(temp, name) }) },
	}
}

func TestAnAttributeIsKeptOrNamed(t *testing.T) {
	const label = "security.selinux"
	for name, c := range map[string]struct {
		old, inherited, want    attributes
		refused, warning, fault string
	}{
		"all are copied": {
			old: attributes{"user.a": "1", accessACL: "own"}, inherited: attributes{accessACL: "folder's"}, want: attributes{"user.a": "1", accessACL: "own"},
		},
		"an inherited ACL goes":       {inherited: attributes{accessACL: "folder's"}},
		"a hash of the old text goes": {old: attributes{"security.ima": "hash"}},
		"a label is there already":    {old: attributes{label: "x"}, inherited: attributes{label: "x"}, want: attributes{label: "x"}, refused: label},
		"one is refused": {
			old: attributes{"user.a": "1", "user.b": "2"}, want: attributes{"user.b": "2"}, refused: "user.a",
			warning: "warning: a was written, but its extended attribute user.a could not be kept: EPERM",
		},
		"the ACL is refused": {
			old: attributes{accessACL: "own", "security.x": "1"}, refused: accessACL, want: attributes{"security.x": "1"},
			fault: "cannot write a: its ACL, system.posix_acl_access, cannot be kept: EPERM\nno file was changed",
		},
		"an inherited ACL stays": {
			inherited: attributes{accessACL: "folder's"}, refused: accessACL, want: attributes{accessACL: "folder's"},
			fault: "cannot write a: it would gain its folder's default ACL, system.posix_acl_access: EPERM\nno file was changed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			temp, warning, fault, files := attributes{}, "", "", "a=new b=old"
			maps.Copy(temp, c.inherited)
			d := systemDisk(func(line string) { warning += line })
			d.attributes = storeOf(c.old, temp, c.refused)
			if err := d.write(t.Context(), twoFiles(t)[:1]); err != nil {
				fault, files = err.Error(), "a=old b=old"
			}
			short := strings.NewReplacer(syscall.EPERM.Error(), "EPERM").Replace
			if short(warning) != c.warning || short(fault) != c.fault || folder(t) != files || !maps.Equal(temp, c.want) {
				t.Errorf("warning %q, error %q, attributes %v, left %s", warning, fault, temp, folder(t))
			}
		})
	}
}
