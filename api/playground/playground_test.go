package playground

import (
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"
)

// TestEveryReferenceIsServed follows the page's links, samples and imports. `make check-playground` runs it in a browser.
func TestEveryReferenceIsServed(t *testing.T) {
	reference := regexp.MustCompile(`(?:href|src|data-sample)="([^"]+)"|from "(\./[^"]+)"`)
	seen := map[string]bool{"/openapi.yaml": true} // the API's
	var visit func(url string)
	visit = func(url string) {
		if seen[url] {
			return
		}
		seen[url] = true
		w := httptest.NewRecorder()
		Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, url, nil))
		if w.Code != http.StatusOK || !strings.Contains(w.Header().Get("Content-Security-Policy"), "default-src 'self'") {
			t.Errorf("%s: status %d, header %v", url, w.Code, w.Header())
		}
		for _, match := range reference.FindAllStringSubmatch(w.Body.String(), -1) {
			visit(path.Join(path.Dir(url), match[1]+match[2]))
		}
	}
	visit("/")
	if !seen["/assets/third_party/three.js"] || !seen["/samples/chair.stl"] {
		t.Errorf("reached only %v", seen)
	}
}
