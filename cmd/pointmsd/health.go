package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// healthCmd lets an image without curl have a health check.
type healthCmd struct {
	addrFlag `embed:""`
}

func (c *healthCmd) Run(ctx context.Context) error {
	// Dialling an address without a host, or with 0.0.0.0, reaches this machine.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.Addr+"/readyz", nil)
	if err != nil {
		return err
	}
	// The default transport would go through $HTTP_PROXY.
	client := http.Client{Transport: &http.Transport{}, Timeout: 3 * time.Second}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server at %s is not ready: %s", c.Addr, response.Status)
	}
	return nil
}
