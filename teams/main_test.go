package teams_test

import (
	"os"
	"testing"

	"github.com/brainmod/brainmod/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }
