// Package playground serves a page for trying the service in a browser. The page calls
// the public API like any client, and loads nothing from elsewhere. It imports only samples.
package playground

import (
	"embed"
	"net/http"

	"github.com/pointmsd/pointmsd/samples"
)

//go:embed index.html assets
var files embed.FS

// Handler serves the page at /, and its files below /assets/ and /samples/.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.FileServerFS(files))
	mux.Handle("GET /assets/", http.FileServerFS(files))
	mux.Handle("GET /samples/", http.StripPrefix("/samples", http.FileServerFS(samples.FS)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		mux.ServeHTTP(w, r)
	})
}
