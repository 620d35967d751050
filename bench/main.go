// Command bench times Plumb beside Terraform and OpenTofu, says which targets
// are met, and fails if the tools' results disagree. docs/performance.md has the method.
//
//	eval "$(scripts/peers.sh)"
//	go run ./bench
//	go run ./bench -rows=tiny,shapes:chain   # one row, and one workload of another
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"plumb/internal/testenv"
)

type options struct {
	rows     []row
	plumb    string
	out      string
	publish  bool
	shrink   int
	repeats  int
	patience float64
	limit    time.Duration
}

func main() {
	opts, err := parseFlags(os.Args[1:])
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = benchmark(ctx, opts, os.Stdout)
		stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (opts options, err error) {
	var names []string
	for _, r := range rows(1) {
		names = append(names, r.name)
	}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	chosen := flags.String("rows", strings.Join(names, ","), "each ROW, or ROW:WORKLOAD; empty only reports what -out holds")
	flags.StringVar(&opts.plumb, "plumb", "", "time this executable instead of building one")
	flags.StringVar(&opts.out, "out", filepath.Join(testenv.Root(), "bench", "results"), "the folder for results; those of rows that are not run stay")
	flags.BoolVar(&opts.publish, "publish", false, "put the tables and the chart into docs/performance.md at the end")
	flags.IntVar(&opts.shrink, "shrink", 1, "divide every size by this, to try the benchmark out")
	flags.IntVar(&opts.repeats, "repeats", 5, "most runs of a short phase, of which the median counts")
	flags.Float64Var(&opts.patience, "patience", 1, "multiplies how long a peer may run, which each row gives as a multiple of Plumb's time")
	flags.DurationVar(&opts.limit, "limit", 5*time.Minute, "stop any command after this long")
	_ = flags.Parse(args) // It exits on an error.
	if flags.NArg() > 0 || opts.shrink < 1 || opts.patience <= 0 {
		return opts, errors.New("there are no arguments but flags, and -shrink and -patience are positive; see -help")
	}
	opts.rows, err = chooseRows(rows(opts.shrink), *chosen)
	return opts, err
}

func chooseRows(all []row, list string) (chosen []row, _ error) {
	for _, item := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		name, work, _ := strings.Cut(item, ":")
		i := slices.IndexFunc(all, func(r row) bool { return r.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; see -help", name)
		}
		r := all[i]
		r.trials = slices.DeleteFunc(slices.Clone(r.trials), func(t trial) bool { return work != "" && t.Name != work })
		if len(r.trials) == 0 {
			return nil, fmt.Errorf("the row %s has no workload %q", name, work)
		}
		chosen = append(chosen, r)
	}
	return chosen, nil
}

func benchmark(ctx context.Context, opts options, out io.Writer) error {
	all, err := loadResults(opts.out, opts.shrink)
	if err != nil {
		return err
	}
	if len(opts.rows) > 0 {
		err = runRows(ctx, opts, all, out)
	}
	if err := errors.Join(err, all.save(opts.out)); err != nil {
		return err
	}
	fmt.Fprint(out, "\n", all.markdown())
	if faults := all.faults(); len(faults) > 0 {
		return fmt.Errorf("commands failed, or their results disagree:\n%s", strings.Join(faults, "\n"))
	}
	if opts.publish {
		return all.publish(filepath.Join(testenv.Root(), "docs"))
	}
	return nil
}

// runRows saves the results after every phase, so that a run that is cut short keeps them.
func runRows(ctx context.Context, opts options, all *results, out io.Writer) error {
	scratch, err := os.MkdirTemp("", "plumb-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := bench{options: opts, scratch: scratch}
	if all.Setting, err = b.install(ctx); err != nil {
		return err
	}
	for _, r := range opts.rows {
		start := time.Now()
		for _, t := range r.trials {
			result := all.restart(r, t)
			b.run(ctx, t, result, func(m measurement) {
				fmt.Fprintf(out, "%s: %s\n", r.name, strings.Join(m.cells(), "  "))
				err = errors.Join(err, all.save(opts.out))
			})
			if ctx.Err() != nil {
				return ctx.Err()
			}
			for _, fault := range result.Faults {
				fmt.Fprintf(out, "%s: %s\n", r.name, fault)
			}
			if err = errors.Join(err, all.save(opts.out)); err != nil {
				return err
			}
		}
		fmt.Fprintf(out, "%s took %s\n", r.name, time.Since(start).Round(time.Second))
	}
	return nil
}
