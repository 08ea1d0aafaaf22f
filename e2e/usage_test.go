//go:build slow

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const mib = 1 << 20

// number returns the figure after a line's first word.
func number(text []byte, name string) float64 {
	return must(strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + `\s+(\S+)`).FindSubmatch(text)[1]), 64))
}

func (s *server) proc(name string) string { return fmt.Sprintf("/proc/%d/%s", s.pid, name) }

// resident and peak are in MiB, as Linux counts them.
func (s *server) resident() float64 {
	return number(must(os.ReadFile(s.proc("status"))), "VmRSS:") / 1024
}
func (s *server) peak() float64 { return number(must(os.ReadFile(s.proc("status"))), "VmHWM:") / 1024 }
func (s *server) resetPeak()    { must(0, os.WriteFile(s.proc("clear_refs"), []byte("5"), 0)) }

func (s *server) cpu() time.Duration {
	times := must(must(process.NewProcess(int32(s.pid))).Times())
	return time.Duration((times.User + times.System) * float64(time.Second)).Round(time.Millisecond)
}

func (s *server) metric(t testing.TB, name string) float64 {
	t.Helper()
	return number(s.get(t, "/metrics").body, name)
}

// settle waits until the server has given back what its requests held.
func (s *server) settle(t testing.TB) {
	t.Helper()
	eventually(t, "no memory is admitted", func() bool { return s.metric(t, "pointmsd_memory_admitted_bytes") == 0 })
	time.Sleep(3 * time.Second)
}
