//go:build unix

package trace

import (
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
)

// guardScript waits for a line on its standard input. If that closes first, tlayout was killed: it then ends the program,
// and on Linux every process that has the tracer's folder in its environment, and removes the folder.
const guardScript = `read -r _ && exit
stop() { kill -"$3" "$2" $(grep -lsaF -e "$1" /proc/[0-9]*/environ | cut -d/ -f3); }
stop "$1" "$2" TERM; sleep 2; stop "$1" "$2" KILL
rm -rf -- "$1"`

// guard makes sure that a program does not outlive this process, until release is called. The guard is a shell and not
// tlayout, so that killing every tlayout does not kill it too.
func guard(folder string, pid int) (release func()) {
	shell := exec.Command("/bin/sh", "-c", guardScript, "sh", folder, strconv.Itoa(pid))
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return func() {} // A system without a shell can still be traced.
	}
	return func() {
		fmt.Fprintln(pipe)
		_ = shell.Wait() // It has nothing to report.
	}
}
