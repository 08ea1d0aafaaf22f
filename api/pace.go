package api

import (
	"io"
	"net/http"
	"slices"
	"time"
)

// linger is how long the rest of a refused upload is read and dropped. Many clients look for
// the answer only when they have sent everything, and would report a broken pipe instead.
const linger = 5 * time.Second

// pace cuts off a caller who stops sending or receiving, and never one who is merely slow.
func (s *Server) pace(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := &pacer{ResponseWriter: w, control: http.NewResponseController(w), stall: s.config.Stall, body: r.Body, unread: r.ContentLength != 0}
		paced := r.WithContext(r.Context())
		paced.Body = io.NopCloser(p)
		next.ServeHTTP(p, paced)

		// A caller who still waits for "100 Continue" sends nothing.
		if p.unread && !p.broken && (p.started || r.Header.Get("Expect") == "") {
			_ = p.control.Flush()
			_ = p.control.SetReadDeadline(time.Now().Add(linger))
			_, _ = io.Copy(io.Discard, r.Body)
		}
	})
}

// pacer moves the connection's deadlines on with each read of the body and each write of the answer.
// Setting one fails only on a closed connection, which the read or write then reports.
type pacer struct {
	http.ResponseWriter
	control *http.ResponseController
	stall   time.Duration

	body                    io.Reader
	unread, started, broken bool
}

func (p *pacer) Read(b []byte) (int, error) {
	// Past the body's end the server watches for a hang-up, and would take a deadline for one.
	if !p.unread {
		return 0, io.EOF
	}
	_ = p.control.SetReadDeadline(time.Now().Add(p.stall))
	n, err := p.body.Read(b)
	p.started, p.unread, p.broken = true, err != io.EOF, err != nil
	return n, err
}

func (p *pacer) WriteHeader(status int) {
	if p.unread {
		p.Header().Set("Connection", "close")
		_ = p.control.EnableFullDuplex()
	}
	p.ResponseWriter.WriteHeader(status)
}

func (p *pacer) Write(b []byte) (written int, err error) {
	for chunk := range slices.Chunk(b, bufferSize) {
		_ = p.control.SetWriteDeadline(time.Now().Add(p.stall))
		n, err := p.ResponseWriter.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
