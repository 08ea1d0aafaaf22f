package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// runIn returns a command's output, and requires that it succeeds.
func runIn(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, out)
	}
	return string(out)
}

// TestExamplesInTheManual runs each program in docs/api.md, and compares what it prints with the block below it.
func TestExamplesInTheManual(t *testing.T) {
	needBuiltinModel(t)
	address, dir := strings.TrimPrefix(startServer(t).url, "http://"), t.TempDir()
	must(0, os.Symlink(must(filepath.Abs("../samples")), filepath.Join(dir, "samples")))
	page := string(must(os.ReadFile("../docs/api.md")))
	examples := regexp.MustCompile("(?s)```(sh|python|go)\n(.*?)```\n\n```text\n(.*?)```").FindAllStringSubmatch(page, -1)
	if blocks := strings.Count(page, "```") / 2; len(examples) == 0 || blocks != 2*len(examples) {
		t.Fatalf("%d blocks make %d examples: each needs its output below it", blocks, len(examples))
	}
	python := cmp.Or(os.Getenv("POINTMSD_PYTHON"), "python3")
	for _, example := range examples {
		language, source, want := example[1], example[2], example[3]
		t.Run(language, func(t *testing.T) {
			runner := map[string]struct{ command, needs []string }{
				"sh":     {[]string{"sh", "-e"}, []string{"curl", "jq", "gzip"}},
				"python": {[]string{python}, []string{python}},
				"go":     {[]string{"go", "run"}, nil},
			}[language]
			for _, program := range runner.needs {
				if _, err := exec.LookPath(program); err != nil {
					t.Skipf("%s is not installed", program)
				}
			}
			path := filepath.Join(dir, "example."+language)
			must(0, os.WriteFile(path, []byte(strings.ReplaceAll(source, "localhost:8080", address)), 0o600))
			if got := runIn(t, dir, append(runner.command, path)...); got != want {
				t.Errorf("%s\nprinted\n%s\nwant\n%s", source, got, want)
			}
		})
	}
}
