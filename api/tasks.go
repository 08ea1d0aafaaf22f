package api

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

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
	return answer(s, w, r, service.Segment, s.service.Segment, writeSegments)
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

func writeJSON[T any](w io.Writer, header http.Header, result T) error {
	header.Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(result)
}

func writePLY(w io.Writer, header http.Header, result *service.Segmentation) error {
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", `attachment; filename="labelled.ply"`)
	header.Set("X-Model-Version", result.ModelVersion)
	return result.WritePLY(w)
}

// writeSegments writes what writeJSON would, but streams the two long lists, where encoding/json would hold all their text.
func writeSegments(w io.Writer, header http.Header, result *service.Segmentation) error {
	header.Set("Content-Type", "application/json")
	short := *result
	short.Segments, short.FaceSegments = nil, nil
	text, err := json.Marshal(short)
	if err != nil {
		return err
	}
	text = text[:len(text)-len("}")]
	for _, list := range []struct {
		name   string
		labels []int32
	}{{"segments", result.Segments}, {"face_segments", result.FaceSegments}} {
		if len(list.labels) == 0 {
			continue
		}
		text = append(text, `,"`+list.name+`":[`...)
		for _, label := range list.labels {
			if len(text) > bufferSize/2 {
				if _, err := w.Write(text); err != nil {
					return err
				}
				text = text[:0]
			}
			text = append(strconv.AppendInt(text, int64(label), 10), ',')
		}
		text[len(text)-1] = ']'
	}
	_, err = w.Write(append(text, "}\n"...))
	return err
}
