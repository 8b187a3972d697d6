package plan_test

import (
	"os"
	"testing"

	"github.com/sclc/sclc/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }
