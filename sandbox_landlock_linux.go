// The Landlock back end, for where bwrap cannot start or has too much to hide.
//
// Entering a ruleset costs time for each rule, and hiding files deep in a tree takes a rule for
// each of their neighbours. So one thread enters it once, and commands are forked from that thread.

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	landlockMaxWatched   = 256
	landlockQuickRebuild = 250 * time.Millisecond
	landlockRebuildPause = 10 // times what the last one took, unless that was quick
)

func landlockBackend(abi int) backend {
	return backend{name: "landlock", prepare: func(life context.Context, p *policy) launcher {
		return (&landlock{abi: abi, policy: p, life: life}).launch
	}}
}

type landlock struct {
	abi    int
	policy *policy
	life   context.Context

	mu     sync.Mutex
	domain *landlockDomain
}

func (l *landlock) launch(ctx context.Context, cmd *exec.Cmd, _ string) error {
	if l.abi < 1 {
		return errors.New("this kernel does not offer it")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.domain == nil || l.domain.isStale() {
		fresh, err := l.newDomain(ctx)
		if err != nil {
			return err
		}
		if l.domain != nil {
			l.domain.retire()
		}
		l.domain = fresh
	}
	cmd.Path = confinerPath
	cmd.Args = append(confinerArgs(l.abi, l.domain.thread, l.policy.foreign), cmd.Args...)
	return l.domain.start(ctx, cmd)
}

// A landlockDomain is a thread of lmg that has entered a ruleset.
type landlockDomain struct {
	thread   int
	jobs     chan func()
	retired  context.Context
	retire   func()
	commands sync.WaitGroup // they die with the thread, so it waits for them

	watched map[string]time.Time
	built   time.Time
	cost    time.Duration
}

func (l *landlock) newDomain(ctx context.Context) (*landlockDomain, error) {
	began := time.Now()
	d := &landlockDomain{jobs: make(chan func()), watched: watchFolders(l.policy)}
	rules, err := buildRuleset(ctx, l.abi, l.policy)
	if err != nil {
		return nil, err
	}
	d.retired, d.retire = context.WithCancel(l.life)
	entered := make(chan error)
	goOnSpareThread(func() { d.serve(rules, entered) })
	if err := <-entered; err != nil {
		d.retire()
		return nil, err
	}
	d.built = time.Now()
	d.cost = d.built.Sub(began)
	return d, nil
}

// goOnSpareThread runs f on a thread that ends with it. That is never the main one, which stands for
// the whole process when a command sends a signal.
func goOnSpareThread(f func()) {
	locked := make(chan bool)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() {
			goOnSpareThread(f)
			runtime.UnlockOSThread()
			close(locked)
			return
		}
		close(locked)
		f()
	}()
	<-locked
}

func (d *landlockDomain) serve(rules *ruleset, entered chan<- error) {
	defer rules.release()
	d.thread = unix.Gettid()
	// Landlock takes the thread for one of the commands. This keeps them from lmg's memory and
	// descriptors, and seccompForLandlock from signalling it.
	undumpable := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	entered <- errors.Join(undumpable, rules.enter())
	for {
		select {
		case job := <-d.jobs:
			job()
		case <-d.retired.Done():
			d.commands.Wait()
			return
		}
	}
}

// start keeps the thread alive until ctx ends.
func (d *landlockDomain) start(ctx context.Context, cmd *exec.Cmd) error {
	started := make(chan error)
	job := func() {
		d.commands.Add(1)
		context.AfterFunc(ctx, d.commands.Done)
		started <- cmd.Start()
	}
	select {
	case d.jobs <- job:
		return <-started
	case <-d.retired.Done():
		return errors.New("it is closed")
	}
}

// watchFolders returns when the folders above the first denied paths last changed. Their rules name
// each entry's inode, which editors and git replace.
func watchFolders(p *policy) map[string]time.Time {
	watched := map[string]time.Time{}
	for _, path := range p.denied() {
		for dir := filepath.Dir(path); len(watched) < landlockMaxWatched && p.mayRead(dir); dir = filepath.Dir(dir) {
			watched[dir] = modifiedAt(dir)
		}
	}
	return watched
}

func (d *landlockDomain) isStale() bool {
	if d.cost > landlockQuickRebuild && time.Since(d.built) < landlockRebuildPause*d.cost {
		return false
	}
	for dir, then := range d.watched {
		if !modifiedAt(dir).Equal(then) {
			return true
		}
	}
	return false
}

func modifiedAt(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
