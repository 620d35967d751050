package plugin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"plumb/internal/provider/plugin/wire"
)

// exitGrace is how long a plugin may take to exit, when asked to or after its connection broke.
const exitGrace = 2 * time.Second

// dialOptions fix the flow control windows: growing ones cost a ping for nearly every call.
var dialOptions = []grpc.DialOption{
	grpc.WithStaticStreamWindowSize(16 << 20),
	grpc.WithStaticConnWindowSize(16 << 20),
	grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(256<<20), grpc.MaxCallSendMsgSize(256<<20)),
}

// process is a connection to one running plugin.
type process struct {
	conn     *grpc.ClientConn
	protocol int
	close    func()

	exited    <-chan struct{} // nil if the process is not ours
	obituary  func() string   // how it ended, once it has exited
	explained atomic.Bool     // a call has reported the obituary

	priming sync.Mutex
	primed  atomic.Bool // it has been asked for its schema
}

// launch starts a plugin. Cancelling ctx kills it, at any time.
func launch(ctx context.Context, pkg Package) (*process, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, pkg.Executable)
	cmd.Env = append(os.Environ(), logSettings(pkg.Provider)...)
	cmd.SysProcAttr = isolation()
	stderr := newLog(pkg.Provider)
	plugins := goplugin.PluginSet{"provider": dispenser{}}
	client := goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: goplugin.HandshakeConfig{
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		VersionedPlugins: map[int]goplugin.PluginSet{5: plugins, 6: plugins},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Cmd:              cmd,
		SkipHostEnv:      true, // it would override logSettings
		AutoMTLS:         os.Getenv("TF_DISABLE_PLUGIN_TLS") == "",
		GRPCDialOptions:  dialOptions,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		Stderr:           stderr,
		SyncStdout:       newLog(pkg.Provider),
		SyncStderr:       newLog(pkg.Provider),
	})
	stop := sync.OnceFunc(func() {
		defer kill()
		shutDown(client)
	})
	p, err := dispense(ctx, client, cmd)
	if err != nil {
		stop()
		return nil, fmt.Errorf("cannot start the plugin %s: %w%s", pkg.Executable, err, stderr.lastWords())
	}
	slog.Debug("started plugin", "provider", pkg.Provider.Short(), "pid", cmd.Process.Pid, "protocol", client.NegotiatedVersion())
	p.protocol, p.close = client.NegotiatedVersion(), stop
	p.obituary = func() string { return fmt.Sprintf("It ended with %s.%s", cmd.ProcessState, stderr.lastWords()) }
	return p, nil
}

func dispense(ctx context.Context, client *goplugin.Client, cmd *exec.Cmd) (*process, error) {
	started := make(chan error)
	go func() {
		// Linux ties a child to the thread that started it, which must therefore outlive it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_, err := client.Start()
		if err == nil {
			defer tether(cmd.Process.Pid)()
		}
		started <- err
		<-ctx.Done()
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	rpc, err := client.Client()
	if err != nil {
		return nil, err
	}
	dispensed, err := rpc.Dispense("provider")
	p, _ := dispensed.(*process)
	return p, err
}

// shutDown asks the plugin to exit. Kill alone waits for ever on one that hangs.
func shutDown(client *goplugin.Client) {
	done := make(chan struct{})
	go func() {
		client.Kill()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(exitGrace):
	}
}

// dispenser is how go-plugin hands over a connection.
type dispenser struct {
	goplugin.NetRPCUnsupportedPlugin
}

func (dispenser) GRPCServer(*goplugin.GRPCBroker, *grpc.Server) error { return errors.ErrUnsupported }

func (dispenser) GRPCClient(alive context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return &process{conn: conn, exited: alive.Done()}, nil
}

// errGone is the failure of a call that was never sent, because the plugin had crashed.
var errGone = errors.New("the plugin had already crashed")

// crash is the failure of a call whose plugin has exited.
type crash struct {
	cause    error
	obituary string
}

func (c *crash) Error() string { return c.cause.Error() + ". " + c.obituary }
func (c *crash) Unwrap() error { return c.cause }

func (p *process) invoke(ctx context.Context, m *method, request, reply proto.Message) error {
	if err := p.gone(); err != nil {
		return err
	}
	return p.explain(p.conn.Invoke(ctx, m.path(p.protocol), request, reply))
}

// gone does not repeat a stack trace for each of a thousand resources.
func (p *process) gone() error {
	select {
	case <-p.exited:
		if p.explained.Swap(true) {
			return &crash{errGone, "Another error says how."}
		}
		return &crash{errGone, p.obituary()}
	default:
		return nil
	}
}

// explain turns a broken connection into the crash that broke it.
func (p *process) explain(err error) error {
	if code := status.Code(err); p.exited == nil || code != codes.Unavailable {
		return err
	}
	select {
	case <-p.exited:
		p.explained.Store(true)
		return &crash{errors.New("the plugin crashed before it answered"), p.obituary()}
	case <-time.After(exitGrace):
		return err
	}
}

// prime asks for the schema, which some plugins need in order to set themselves up.
// The reply is not decoded: Empty has no fields.
func (p *process) prime(ctx context.Context) error {
	if p.primed.Load() {
		return nil
	}
	p.priming.Lock()
	defer p.priming.Unlock()
	if p.primed.Load() {
		return nil
	}
	err := p.invoke(ctx, getSchema, &wire.Empty{}, &wire.Empty{})
	p.primed.Store(err == nil)
	return err
}
