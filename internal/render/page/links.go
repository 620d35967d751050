package page

import (
	"strings"

	"plumb/internal/addr"
	"plumb/internal/cause"
	"plumb/internal/plan"
	"plumb/internal/render"
)

// clause is one cause of one entry. It links to causes and not to entries, since
// of all that happens to an object only a part may lie behind a value of it. Each
// is written once, so the page grows with the plan and not with its chains.
type clause struct {
	Entry int    `json:"entry"`
	Text  string `json:"text"`
	From  []int  `json:"from,omitempty"`
	Root  bool   `json:"root,omitempty"`
}

type clauseKey struct {
	entry int
	kind  plan.CauseKind
	path  string
}

// linker gives entries the causes that plumb why follows.
type linker struct {
	*data
	index *cause.Index
	// These find the index of an entry.
	changes, drift map[addr.Object]int
	waiting        map[*plan.Waiting]int

	clauses map[clauseKey]int
	// links has, for each clause, what its From is to be made from.
	links  [][]plan.Link
	behind map[int]*plan.Waiting
}

func newLinker(p *plan.Plan, d *data) *linker {
	return &linker{
		data: d, index: cause.NewIndex(p), changes: map[addr.Object]int{}, drift: map[addr.Object]int{},
		waiting: map[*plan.Waiting]int{}, clauses: map[clauseKey]int{}, behind: map[int]*plan.Waiting{},
	}
}

func (l *linker) add(e render.Entry, row *entry) {
	at := len(l.Entries)
	l.Entries = append(l.Entries, row)
	switch {
	case row.Kind == "drift":
		l.drift[e.Change.Addr], row.Why = at, l.clausesOf(at, e.Change.Causes)
	case e.Change != nil:
		l.changes[e.Change.Addr], row.Why = at, l.clausesOf(at, cause.OfChange(e.Change).Causes)
	case e.Output != nil:
		row.Why = l.clausesOf(at, e.Output.Causes)
	case e.Waiting != nil:
		i := l.addClause(&clause{Entry: at, Text: render.Clean(render.Awaited(e.Waiting))}, l.index.Needed(e.Waiting))
		l.waiting[e.Waiting], l.behind[i], row.Why = at, l.index.Ahead(e.Waiting), []int{i}
	}
}

func (l *linker) addClause(c *clause, links []plan.Link) int {
	l.Causes, l.links = append(l.Causes, c), append(l.links, links)
	return len(l.Causes) - 1
}

// clausesOf finds or adds the clauses for some causes of an entry.
func (l *linker) clausesOf(entry int, causes []plan.Cause) []int {
	found := make([]int, len(causes))
	for i, c := range causes {
		key := clauseKey{entry, c.Kind, c.Path}
		if _, ok := l.clauses[key]; !ok {
			links := c.From
			if c.Ends() {
				links = nil
			}
			l.clauses[key] = l.addClause(&clause{Entry: entry, Text: render.Clean(render.Because(c)), Root: c.IsRoot()}, links)
		}
		found[i] = l.clauses[key]
	}
	return found
}

// link joins each clause to those that it follows from, which may add more.
func (l *linker) link() {
	followed := map[plan.Link][]int{}
	for i := 0; i < len(l.Causes); i++ {
		c := l.Causes[i]
		if ahead := l.behind[i]; ahead != nil {
			c.From = append(c.From, l.Entries[l.waiting[ahead]].Why...)
		}
		for _, link := range l.links[i] {
			if _, ok := followed[link]; !ok {
				followed[link] = l.follow(link)
			}
			c.From = append(c.From, followed[link]...)
		}
	}
}

func (l *linker) follow(link plan.Link) []int {
	change, causes := l.index.Behind(link)
	if len(causes) == 0 {
		return nil
	}
	if at, ok := l.changes[link.Addr.Current()]; ok && change != nil {
		return l.clausesOf(at, causes)
	}
	at, known := l.observed(link.Addr), len(l.Causes)
	found := l.clausesOf(at, causes)
	// What was observed of an object is known only as links reach it.
	for i := known; i < len(l.Causes); i++ {
		l.Entries[at].Why = append(l.Entries[at].Why, i)
	}
	return found
}

// observed finds or adds the entry of an object that has drifted, or of a data
// source that has a new result.
func (l *linker) observed(i addr.Instance) int {
	if at, ok := l.drift[i.Current()]; ok {
		return at
	}
	row := &entry{Kind: "drift", Address: render.Clean(i.String()), Verdict: strings.TrimSpace(render.Heading(cause.Step{}))}
	row.place(addr.Target(i))
	l.drift[i.Current()], l.Entries = len(l.Entries), append(l.Entries, row)
	return len(l.Entries) - 1
}
