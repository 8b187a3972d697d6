//go:build !linux

package testcluster

import "syscall"

// dieWithParent has no means outside Linux.
func dieWithParent() *syscall.SysProcAttr { return nil }
