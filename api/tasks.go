package api

import (
	"bufio"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"net/http"

	"github.com/pointmsd/pointmsd/internal/telemetry"
	"github.com/pointmsd/pointmsd/service"
)

// bufferSize is the most of an answer that is held at once.
const bufferSize = 64 << 10

func (s *Server) classify(w *response, r *http.Request) error {
	return answer(s, w, r, service.Classify, s.service.Classify, writeJSON)
}

func (s *Server) embed(w *response, r *http.Request) error {
	return answer(s, w, r, service.Embed, s.service.Embed, writeJSON)
}

func (s *Server) segment(w *response, r *http.Request) error {
	if r.URL.Query().Get("output") == "ply" {
		return answer(s, w, r, service.Segment, s.service.Segment, writePLY)
	}
	return answer(s, w, r, service.Segment, s.service.Segment, writeJSON)
}

// answer takes a request through its task: parameters, upload, work under the deadline, and the answer.
func answer[T any](s *Server, w *response, r *http.Request, task service.Task,
	work func(context.Context, *service.Cloud, service.Params) (T, error), write func(io.Writer, http.Header, T) error,
) error {
	params, err := s.params(r, task)
	if err != nil {
		return err
	}
	cloud, err := s.receive(r)
	if err != nil {
		return err
	}
	defer cloud.Close()
	ctx, cancel := context.WithTimeout(r.Context(), s.config.Deadline)
	defer cancel()
	result, err := work(ctx, cloud, params)
	if err != nil {
		// An engine that was stopped may say so in words of its own.
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return err
	}

	defer telemetry.Stage(ctx, "encode")()
	out := bufio.NewWriterSize(w, bufferSize)
	if err := write(out, w.Header(), result); err != nil {
		return err
	}
	return out.Flush()
}

// writeJSON streams the text. A model is named after its file, whose name need not be UTF-8.
func writeJSON[T any](w io.Writer, header http.Header, result T) error {
	header.Set("Content-Type", "application/json")
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), result)
}

func writePLY(w io.Writer, header http.Header, result *service.Segmentation) error {
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", `attachment; filename="labelled.ply"`)
	header.Set("X-Model-Version", result.ModelVersion)
	return result.WritePLY(w)
}
