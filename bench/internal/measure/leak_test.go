package measure_test

import (
	"testing"

	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
