package sim

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// checkDeclarations refuses a protocol whose runs could not be saved or reported faithfully.
func (p *Protocol) checkDeclarations() error {
	if p.Boot == nil || p.Workload == nil || p.Workload.Model == nil {
		return errors.New("it needs a Boot function and a Workload with a Model")
	}
	for i, o := range p.Workload.Operations {
		switch {
		case o.draw == nil:
			return fmt.Errorf("make the operation %q with sim.Op", o.Name)
		case o.Name == "" || o.Type.Kind() == reflect.Interface:
			return fmt.Errorf("the operation %v must be a named type, and no pointer or interface", o.Type)
		case o.unsavable != nil:
			return fmt.Errorf("a saved failure with the operation %s would not replay: %w", o.Name, o.unsavable)
		case slices.ContainsFunc(p.Workload.Operations[:i], func(other Operation) bool { return other.Name == o.Name }):
			return fmt.Errorf("two operations are called %s; rename one", o.Name)
		}
	}
	for _, stat := range p.Stats {
		if slices.ContainsFunc(builtInStats, func(c counter) bool { return c.name == stat.Name }) {
			return fmt.Errorf("the statistic %s is built in; rename yours", stat.Name)
		}
	}
	return nil
}

var builtInStats = new(Stats).counters()

// addStat panics on a name that has the wrong unit, which would print nonsense.
func (r *run) addStat(name string, amount int64, isTime bool) {
	if strings.HasSuffix(name, "_seconds") != isTime {
		panic(fmt.Sprintf("use AddTime for a statistic whose name ends in _seconds, and Add for any other; not so for %s", name))
	}
	r.stats.addExtra(name, amount)
}
