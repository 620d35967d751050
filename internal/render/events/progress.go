package events

import (
	"fmt"
	"time"

	"plumb/internal/engine"
	"plumb/internal/render"
	"plumb/internal/render/stream"
)

// Progress writes an engine's events. It is safe for concurrent use.
type Progress struct {
	*render.Tracker
	s *Stream
}

// Progress returns a writer whose Observe suits engine.Options.
func (s *Stream) Progress() *Progress { return &Progress{render.NewTracker(s.still), s} }

// Flush has nothing to do, since no line waits.
func (*Progress) Flush() {}

// Observe writes one event.
func (p *Progress) Observe(e engine.Event) {
	p.Track(e)
	switch {
	case e.Op == engine.OpProvision:
		p.s.provisioner(e)
	case e.Op == engine.OpInvoke:
		p.s.action(e)
	case e.Stage == engine.Printed:
		p.s.w.Line(stream.Info, "log", e.Addr.String()+": "+e.Line)
	case e.Op == engine.OpRefresh:
		p.s.refresh(e)
	case e.Op != engine.OpImport:
		p.s.operation(e)
	}
}

// hook writes a line about the object of an event.
func (s *Stream) hook(e engine.Event, kind, message string, hook fields) {
	r := describe(e.Addr.Instance)
	hook["resource"] = r
	s.w.Line(stream.Info, kind, r.Addr+": "+message, fields{"hook": hook})
}

// identify adds the object's id to a hook, and returns it for the message.
func identify(e engine.Event, hook fields) string {
	if e.IDKey == "" || e.ID == "" {
		return ""
	}
	hook["id_key"], hook["id_value"] = e.IDKey, e.ID
	return " [" + e.IDKey + "=" + e.ID + "]"
}

func (s *Stream) refresh(e engine.Event) {
	hook := fields{}
	switch id := identify(e, hook); e.Stage {
	case engine.Started:
		s.hook(e, "refresh_start", render.WordingOf(e.Op).Started+id, hook)
	case engine.Finished:
		s.hook(e, "refresh_complete", "Refresh complete"+id, hook)
	}
}

var operations = [...]struct{ family, action string }{
	engine.OpRead: {"apply", "read"}, engine.OpCreate: {"apply", "create"}, engine.OpUpdate: {"apply", "update"}, engine.OpDelete: {"apply", "delete"},
	engine.OpOpen: {"ephemeral_op", "open"}, engine.OpRenew: {"ephemeral_op", "renew"}, engine.OpClose: {"ephemeral_op", "close"},
}

func (s *Stream) operation(e engine.Event) {
	op, words := operations[e.Op], render.WordingOf(e.Op)
	hook := fields{"action": op.action}
	if e.Stage == engine.Started {
		s.hook(e, op.family+"_start", words.Started+identify(e, hook), hook)
		return
	}
	elapsed := e.Elapsed.Round(time.Second)
	if hook["elapsed_seconds"] = elapsed.Seconds(); e.Stage == engine.Failed {
		s.hook(e, op.family+"_errored", words.Finished+" errored after "+elapsed.String(), hook)
		return
	}
	message := words.Finished + " complete after " + elapsed.String()
	if e.Op != engine.OpDelete {
		message += identify(e, hook)
	}
	s.hook(e, op.family+"_complete", message, hook)
}

func (s *Stream) still(e engine.Event) {
	op := operations[e.Op]
	s.hook(e, op.family+"_progress", fmt.Sprintf("Still %s... [%s elapsed]", render.WordingOf(e.Op).Doing, e.Elapsed),
		fields{"action": op.action, "elapsed_seconds": e.Elapsed.Seconds()})
}

func (s *Stream) provisioner(e engine.Event) {
	hook, source := fields{"provisioner": e.Provisioner}, "("+e.Provisioner+")"
	switch e.Stage {
	case engine.Started:
		s.hook(e, "provision_start", "Provisioning with '"+e.Provisioner+"'...", hook)
	case engine.Printed:
		hook["output"] = e.Line
		s.hook(e, "provision_progress", source+": "+e.Line, hook)
	case engine.Finished:
		s.hook(e, "provision_complete", source+" Provisioning complete", hook)
	case engine.Failed:
		s.hook(e, "provision_errored", source+" Provisioning errored", hook)
	}
}

func (s *Stream) action(e engine.Event) {
	name, hook := e.Addr.String(), fields{"action": action(describe(e.Addr.Instance))}
	if t := e.Trigger; t == nil {
		hook["invoke"] = fields{}
	} else {
		hook["lifecycle"] = fields{"resource": describe(t.Resource), "trigger_index": t.Block, "actions_index": t.Index, "trigger_event": t.EventName()}
	}
	kind, message := "action_start", "Action started: "+name
	switch e.Stage {
	case engine.Printed:
		kind, message, hook["message"] = "action_progress", name+" - "+e.Line, e.Line
	case engine.Finished:
		kind, message = "action_complete", "Action complete: "+name
	case engine.Failed:
		kind, message = "action_errored", "Action failed: "+name
	}
	s.w.Line(stream.Info, kind, message, fields{"hook": hook})
}
