package search

import (
	"testing"
	"time"
)

func HurryWatchdog(t *testing.T) {
	usual := betweenLooks
	betweenLooks = time.Millisecond
	t.Cleanup(func() { betweenLooks = usual })
}
