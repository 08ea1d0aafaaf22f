package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"

	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/service"
)

// statusHungUp is nginx's status for a caller who left before the answer. Only logs and metrics see it.
const statusHungUp = 499

// problem is an error as RFC 9457 writes it, with a stable code.
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func refusal(status int, code, detail string, args ...any) *problem {
	return &problem{Title: cmp.Or(http.StatusText(status), "Client Closed Request"), Status: status, Code: code, Detail: fmt.Sprintf(detail, args...)}
}

func hungUp() *problem { return refusal(statusHungUp, "hung_up", "the connection was closed") }

func (p *problem) Error() string { return p.Detail }

func (p *problem) write(w http.ResponseWriter) {
	body, _ := json.Marshal(p) // strings and a number cannot fail
	w.Header().Del("Content-Disposition")
	w.Header().Set("Content-Type", "application/problem+json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)+1))
	if p.Status == http.StatusTooManyRequests || p.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(p.Status)
	_, _ = w.Write(append(body, '\n'))
}

// problemFor is the one place where errors get their status and code.
func (s *Server) problemFor(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = s.service.BodyLimit()
	}
	if limit, ok := errors.AsType[*service.LimitError](err); ok {
		return refusal(http.StatusRequestEntityTooLarge, "over_limit", "%s", limit)
	}
	if limit, ok := errors.AsType[*format.LimitError](err); ok {
		return refusal(http.StatusRequestEntityTooLarge, "over_limit", "%s: send a smaller one, or raise --max-%s", limit, limit.Limit)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refusal(http.StatusRequestTimeout, "upload_stalled", "the upload stood still for %s: send it again, or raise --stall-timeout", s.config.Stall)
	case errors.Is(err, context.DeadlineExceeded):
		return refusal(http.StatusGatewayTimeout, "deadline", "no answer within %s: send a smaller file, or raise --deadline", s.config.Deadline)
	case errors.Is(err, context.Canceled):
		return hungUp()
	}
	for _, kind := range []struct {
		err    error
		status int
		code   string
	}{
		{service.ErrParameter, http.StatusBadRequest, "bad_parameter"},
		{service.ErrUpload, http.StatusBadRequest, "bad_upload"},
		{service.ErrUnknownModel, http.StatusNotFound, "unknown_model"},
		{service.ErrOtherVersion, http.StatusConflict, "other_version"},
		{format.ErrUnknown, http.StatusUnsupportedMediaType, "unknown_format"},
		{format.ErrUnsupported, http.StatusUnsupportedMediaType, "unsupported_format"},
		{format.ErrBroken, http.StatusUnprocessableEntity, "broken_file"},
		{preprocess.ErrUnusable, http.StatusUnprocessableEntity, "unusable_geometry"},
		{preprocess.ErrNoLayout, http.StatusUnprocessableEntity, "no_layout"},
		{service.ErrNoCategory, http.StatusUnprocessableEntity, "no_category"},
		{service.ErrRoom, http.StatusUnprocessableEntity, "not_an_object"},
		{service.ErrFull, http.StatusTooManyRequests, "full"},
	} {
		if errors.Is(err, kind.err) {
			return refusal(kind.status, kind.code, "%s", err)
		}
	}
	return refusal(http.StatusInternalServerError, "internal", "the server failed on this request; its log has the cause, under the X-Trace-Id of this answer")
}
