// Package provision runs the provisioners local-exec, remote-exec and file.
// Values that reach it carry no marks.
package provision

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

const (
	localExec  = "local-exec"
	remoteExec = "remote-exec"
	file       = "file"
)

// Validate checks a provisioner's arguments, which may be unknown.
func Validate(typeName string, config cty.Value) error {
	switch typeName {
	case localExec:
		return required(config, "command")
	case remoteExec:
		return exactlyOne(config, "inline", "script", "scripts")
	case file:
		return errors.Join(exactlyOne(config, "source", "content"), required(config, "destination"))
	}
	return fmt.Errorf("there is no provisioner named %q; there are %s, %s and %s", typeName, file, localExec, remoteExec)
}

func required(config cty.Value, name string) error {
	if config.GetAttr(name).IsNull() {
		return fmt.Errorf("%s must not be null", name)
	}
	return nil
}

// exactlyOne gives an unknown argument the benefit of the doubt: it may turn out null.
func exactlyOne(config cty.Value, names ...string) error {
	set, unknown := 0, 0
	for _, name := range names {
		if v := config.GetAttr(name); !v.IsKnown() {
			unknown++
		} else if !v.IsNull() {
			set++
		}
	}
	if set > 1 || set+unknown == 0 {
		return fmt.Errorf("set exactly one of %s", strings.Join(names, ", "))
	}
	return nil
}

// Run runs a provisioner until it ends or ctx is cancelled. connection is null
// if there is none. print is given each line of output, never concurrently.
// With hide, neither those lines nor the error hold any argument or output.
func Run(ctx context.Context, typeName string, config, connection cty.Value, hide bool, print func(line string)) error {
	if err := Validate(typeName, config); err != nil {
		return err
	}
	if !config.IsWhollyKnown() || !connection.IsNull() && !connection.IsWhollyKnown() {
		return errors.New("the provisioner's arguments are not all known yet")
	}
	out := newOutput(hide, print)
	if typeName == localExec {
		return out.censor(runLocal(ctx, args{config}, out))
	}
	return out.censor(runRemote(ctx, typeName, args{config}, args{connection}, out))
}

// args reads a known block, in which null means the zero value.
type args struct{ block cty.Value }

func (a args) has(name string) bool { return !a.block.GetAttr(name).IsNull() }

func (a args) bool(name string) bool { return a.has(name) && a.block.GetAttr(name).True() }

func (a args) string(name string) string {
	if !a.has(name) {
		return ""
	}
	return a.block.GetAttr(name).AsString()
}

// each calls f for the elements of a list or map of strings that are not null.
func (a args) each(name string, f func(key cty.Value, element string)) {
	if !a.has(name) {
		return
	}
	for key, element := range a.block.GetAttr(name).Elements() {
		if !element.IsNull() {
			f(key, element.AsString())
		}
	}
}

func (a args) strings(name string) []string {
	var list []string
	a.each(name, func(_ cty.Value, s string) { list = append(list, s) })
	return list
}
