package zetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ze"
)

// The driver itself is tested through its entry points, in package ze.

func TestMain(m *testing.M) { testenv.Main(m) }

func TestValidationLayerIsOn(t *testing.T) {
	if !testenv.IsChild(t) {
		assert.Regexp(t, `zeContextCreate.*LEAK = 1`, testenv.InChild(t, Env(t, Options{})...))
		return
	}
	d := Attach(t)
	api, err := ze.Open()
	require.NoError(t, err)
	drivers, err := api.Drivers()
	require.NoError(t, err)
	var context ze.Context
	require.ErrorIs(t, api.ContextCreate(drivers[0], &ze.ContextDesc{}, &context), ze.ErrInvalidArgument)
	assert.Zero(t, d.Calls("zeContextCreate"), "the layer refuses a wrong stype before the driver sees it")

	require.NoError(t, api.ContextCreate(drivers[0], &ze.ContextDesc{Stype: ze.StructureTypeContextDesc}, &context))
	assert.Equal(t, map[string]int{"context": 1}, d.Live())
	require.NoError(t, api.Close())
	reportLeaks(t)
}
