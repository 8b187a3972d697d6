package kubectl

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sclc/sclc/internal/kube"
)

// ServerVersion asks the API server for its version.
func (c Client) ServerVersion(ctx context.Context) (kube.Version, error) {
	const task = "get the server's version"
	answer, err := c.run(ctx, task, "version", "--output=json")
	if err != nil {
		return 0, err
	}
	var versions struct{ ServerVersion struct{ GitVersion string } }
	if err := json.Unmarshal(answer, &versions); err != nil {
		return 0, fmt.Errorf("cannot %s: %w", task, err)
	}
	return kube.ParseVersion(versions.ServerVersion.GitVersion)
}
