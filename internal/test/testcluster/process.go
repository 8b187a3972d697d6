package testcluster

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

type process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

func (p *plane) run(name string, args ...string) error {
	child := &process{cmd: exec.Command(name, args...), log: p.path(name + ".log"), exited: make(chan struct{})}
	log, err := os.Create(child.log)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the child has its own copy
	child.cmd.Stdout, child.cmd.Stderr = log, log
	child.cmd.Env = []string{"HOME=" + p.dir} // no proxy, and no settings meant for another cluster
	child.cmd.SysProcAttr = dieWithParent()

	started := make(chan error)
	go func() {
		// To the kernel the parent is this thread, so it must live as long as the child.
		runtime.LockOSThread()
		defer close(child.exited)
		err := child.cmd.Start()
		if started <- err; err == nil {
			_ = child.cmd.Wait() // died reports it
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	p.processes = append(p.processes, child)
	return nil
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it may have exited already
	<-p.exited
}

// died returns an error with the end of the log, if the process has exited.
func (p *process) died() error {
	select {
	case <-p.exited:
		log, _ := os.ReadFile(p.log)
		return fmt.Errorf("%s: %v\n%s", p.cmd.Path, p.cmd.ProcessState, log[max(0, len(log)-2000):])
	default:
		return nil
	}
}
