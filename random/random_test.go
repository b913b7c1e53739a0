package random_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simrun/simrun/random"
)

func Example() {
	a, b := random.New(42), random.New(42)
	fmt.Println(a.IntN(1000) == b.IntN(1000))
	// Output: true
}

func TestDrawsAreEvenAndStreamsIndependent(t *testing.T) {
	a, b := random.New(1, 1), random.New(1, 2)
	var pairs [4][4]int
	for range 160_000 {
		pairs[a.IntN(4)][b.IntN(4)]++
	}
	for _, row := range pairs {
		for _, count := range row {
			assert.InDelta(t, 10_000, count, 400)
		}
	}
}

func TestChanceAsPeopleWriteIt(t *testing.T) {
	for _, text := range []string{"5%", "0.05", " 5 % ", "5.0%", "5e-2"} {
		var c random.Chance
		require.NoError(t, c.UnmarshalText([]byte(text)))
		assert.Equal(t, 5*random.Percent, c, text)
	}
	for _, text := range []string{"5", "101%", "-1%", "NaN", "", "0,05", "1e-9"} {
		assert.Error(t, new(random.Chance).UnmarshalText([]byte(text)), text)
	}
}
