// Command client sends a file to all three endpoints through a client that is generated from openapi.yaml.
package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
)

func main() {
	ctx, client, file := context.Background(), must(NewClientWithResponses(os.Args[1])), must(os.ReadFile(os.Args[2]))
	const raw = "application/octet-stream"
	up, top := "z", 2
	class := must(client.ClassifyWithBodyWithResponse(ctx, &ClassifyParams{Up: &up, TopK: &top}, raw, bytes.NewReader(file))).JSON200
	parts := must(client.SegmentWithBodyWithResponse(ctx, &SegmentParams{Up: &up}, raw, bytes.NewReader(file))).JSON200
	embed := must(client.EmbedWithBodyWithResponse(ctx, nil, raw, bytes.NewReader(file))).JSON200
	short := must(client.EmbedWithResponse(ctx, nil, Cloud{Points: []Vector{{1, 2, 3}}})).ApplicationproblemJSON4XX
	fmt.Println(class.Label, len(class.Top), *parts.Category, len(parts.Segments) == parts.Input.Points, len(embed.Embedding), short.Code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
