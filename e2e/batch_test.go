package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// TestBatchEqualsHTTP runs each command on a good file and a bad one, with the same settings as a request.
func TestBatchEqualsHTTP(t *testing.T) {
	model, chair := tinyModel(t), "../samples/chair.stl"
	bad := filepath.Join(t.TempDir(), "a,b.ply")
	must(0, os.WriteFile(bad, []byte("ply\n"), 0o600))
	s := startServer(t, "--model", model)
	for request, args := range map[string][]string{
		"/v1/classify?top_k=2&up=-y":        {"classify", "--top-k", "2", "--up=-y"},
		"/v1/embed":                         {"embed", "--shard", "0/1"},
		"/v1/segment?category=mug&units=mm": {"segment", "--category", "mug", "--units", "mm"},
	} {
		var log strings.Builder
		cmd := exec.CommandContext(t.Context(), binary(t), append(args, "--model", model, bad, chair)...)
		cmd.Stderr = &log
		out, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != 3 || !strings.HasPrefix(log.String(), bad+": ") {
			t.Fatalf("%v: got %v and the log %q, want exit code 3 and the bad file's name", args, err, log.String())
		}
		var got, want map[string]json.RawMessage
		must(0, json.Unmarshal(out, &got))
		must(0, json.Unmarshal(s.post(t, request, must(os.ReadFile(chair))).ok(t).body, &want))
		if want["file"] = must(json.Marshal(chair)); !reflect.DeepEqual(got, want) {
			t.Errorf("%v differs from %s: %.300s", args, request, out)
		}
	}
}
