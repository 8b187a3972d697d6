package testcluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Refusal is the API server's answer to a request that it did not carry out.
type Refusal struct {
	Code    int
	Message string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%d: %s", r.Code, r.Message) }

func notFound(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Code == http.StatusNotFound
}

// Read decodes the object or list at an API path, such as /api/v1/namespaces/default/pods.
func (c *Cluster) Read(path string, into any) {
	c.t.Helper()
	c.must(c.do(http.MethodGet, path, nil, into))
}

func (c *Cluster) Patch(path, patch string) error {
	return c.do(http.MethodPatch, path, json.RawMessage(patch), nil)
}

// PatchStatus changes the status of the object at an API path, unless that has changed or gone since it was read
// at the given version. It reports whether it did.
func (c *Cluster) PatchStatus(path, version, status string) bool {
	c.t.Helper()
	err := c.Patch(path+"/status", fmt.Sprintf(`{"metadata": {"resourceVersion": %q}, "status": %s}`, version, status))
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Code == http.StatusConflict || notFound(err) {
		return false
	}
	c.must(err)
	return true
}

// Delete removes the object at an API path at once, if it is there.
func (c *Cluster) Delete(path string) {
	c.t.Helper()
	now := metav1.DeleteOptions{GracePeriodSeconds: new(int64), PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if err := c.do(http.MethodDelete, path, now, nil); !notFound(err) {
		c.must(err)
	}
}

func (p *plane) do(method, path string, in, out any) error {
	var sent bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&sent).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequest(method, p.url+path, &sent)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+p.token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	p.stale = p.stale || method != http.MethodGet
	response, err := p.client.Do(request)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		var status metav1.Status
		if json.Unmarshal(body, &status) != nil {
			status.Message = string(body)
		}
		return &Refusal{response.StatusCode, status.Message}
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(body, out)
}
