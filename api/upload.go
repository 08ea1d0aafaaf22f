package api

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/pointmsd/pointmsd/service"
)

// receive admits the file that a request holds, raw or as its one multipart file.
func (s *Server) receive(r *http.Request) (*service.Cloud, error) {
	limit, size := s.service.Limits().MaxBody, r.ContentLength
	if size > limit {
		return nil, s.service.BodyLimit()
	}
	// Each layer is bounded, since framing that holds no data could otherwise go on for ever.
	body := http.MaxBytesReader(nil, r.Body, limit)
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip", "x-gzip":
		inflated, err := gzip.NewReader(body)
		if err != nil {
			return nil, fmt.Errorf("%w: Content-Encoding is gzip, but the body is not: %w", service.ErrUpload, err)
		}
		body, size = http.MaxBytesReader(nil, inflated, limit), -1
	default:
		return nil, refusal(http.StatusUnsupportedMediaType, "unsupported_encoding", "Content-Encoding %.32q is not read: use gzip, or none", encoding)
	}

	// A raw file may come under any type, even a malformed one, or a form's without a boundary.
	kind, options, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind != "multipart/form-data" || options["boundary"] == "" {
		return s.service.Receive(r.Context(), body, size)
	}
	return s.service.Receive(r.Context(), &formFile{body: body, form: multipart.NewReader(body, options["boundary"])}, size)
}

// formFile reads the one file of a multipart form, and fails if the form holds anything else.
// Nothing goes to disk, as it would with ParseMultipartForm.
type formFile struct {
	body io.Reader
	form *multipart.Reader
	file *multipart.Part
	err  error
}

func (f *formFile) Read(b []byte) (n int, err error) {
	for n == 0 && f.err == nil {
		if f.file != nil {
			if n, f.err = f.file.Read(b); !errors.Is(f.err, io.EOF) {
				break
			}
		}
		f.err = f.next()
	}
	return n, f.err
}

func (f *formFile) next() error {
	part, err := f.form.NextPart()
	switch {
	case err == io.EOF && f.file != nil:
		// The server notices a hang-up only once the body has been read to its end.
		if _, err := io.Copy(io.Discard, f.body); err != nil {
			return err
		}
		return io.EOF
	case err == io.EOF:
		return refusal(http.StatusBadRequest, "bad_upload", "the form holds no file: send one, as curl -F file=@chair.stl does")
	case err != nil:
		return fmt.Errorf("multipart form: %w", err)
	case part.FileName() == "" && part.FormName() != "file":
		return refusal(http.StatusBadRequest, "bad_parameter", "the form field %.64q is not a file; parameters go in the URL's query", part.FormName())
	case f.file != nil:
		return refusal(http.StatusBadRequest, "bad_upload", "the form holds more than one file: send one a request")
	}
	f.file = part
	return nil
}
