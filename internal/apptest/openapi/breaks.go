package openapi

import (
	"fmt"
	"reflect"
	"slices"
)

// Breaks lists what a client that was written for was would miss in now, or have refused.
func Breaks(was, now *Document) []string {
	c := comparison{was: was, now: now, open: map[*Schema]bool{}}
	for _, route := range was.Routes() {
		c.operation(route, was.Operation(route), now.Operation(route))
	}
	slices.Sort(c.breaks)
	return c.breaks
}

type comparison struct {
	was, now *Document
	open     map[*Schema]bool // being compared, so that a schema may contain itself
	breaks   []string
}

// direction is the way that a value travels. An input may only allow more than it did, and an output only promise more.
type direction bool

const input, output direction = true, false

func (c *comparison) report(broken bool, where, format string, args ...any) bool {
	if broken {
		c.breaks = append(c.breaks, where+": "+fmt.Sprintf(format, args...))
	}
	return broken
}

func (c *comparison) operation(route string, was, now *Operation) {
	if c.report(now == nil, route, "is gone") {
		return
	}
	c.report(now.OperationID != was.OperationID, route, "is now named %s", now.OperationID)
	c.report(now.NeedsLogin() && !was.NeedsLogin(), route, "now needs a login")
	c.schema(route+" parameter", input, asObject(was.Parameters), asObject(now.Parameters))
	c.report(now.RequestBody.Required && !was.RequestBody.Required, route, "now needs a body")
	c.body(route+" body", input, was.RequestBody, now.RequestBody)
	for status, response := range was.Responses {
		if current, ok := now.Responses[status]; !c.report(!ok, route+" "+status, "is gone") {
			c.body(route+" "+status, output, response, current)
		}
	}
}

func asObject(parameters []Parameter) *Schema {
	object := &Schema{Properties: map[string]*Schema{}}
	for _, p := range parameters {
		name := p.In + "." + p.Name
		object.Properties[name] = p.Schema
		if p.Required {
			object.Required = append(object.Required, name)
		}
	}
	return object
}

func (c *comparison) body(where string, way direction, was, now Body) {
	for mediaType, content := range was.Content {
		if current, ok := now.Content[mediaType]; !c.report(!ok, where, "is no longer %s", mediaType) {
			c.schema(where, way, content.Schema, current.Schema)
		}
	}
}

func (c *comparison) schema(where string, way direction, was, now *Schema) {
	was, now = c.was.Resolve(was), c.now.Resolve(now)
	if c.open[was] {
		return
	}
	before, after := c.was.types(was), c.now.types(now)
	if c.report(way == input && !within(before, after) || way == output && !within(after, before), where,
		"was %v and is %v", before, after) {
		return
	}
	for _, old := range c.was.forms(was) {
		// It is enough that one of the present forms continues the old one, so the nearest counts.
		var nearest []string
		for i, current := range c.now.forms(now) {
			trial := comparison{was: c.was, now: c.now, open: c.open}
			if trial.form(where, way, old, current); i == 0 || len(trial.breaks) < len(nearest) {
				nearest = trial.breaks
			}
		}
		c.breaks = append(c.breaks, nearest...)
	}
}

func (c *comparison) form(where string, way direction, was, now *Schema) {
	c.open[was] = true
	defer delete(c.open, was)

	c.report(was.Format != now.Format, where, "had the format %q and has %q", was.Format, now.Format)
	for _, choice := range was.Enum {
		c.report(now.Enum != nil && !slices.Contains(now.Enum, choice), where, "has lost the choice %v", choice)
	}
	if way == input {
		c.report(was.Enum == nil && now.Enum != nil || narrows(was, now), where, "allows less")
		c.report(was.Default != nil && !reflect.DeepEqual(was.Default, now.Default), where,
			"has the new default %v", now.Default)
		for _, name := range now.Required {
			c.report(!slices.Contains(was.Required, name), where+"."+name, "is now required")
		}
	}
	if was.Items != nil {
		c.schema(where+"[]", way, was.Items, now.Items)
	}
	for name, property := range was.Properties {
		if current, ok := now.Properties[name]; !c.report(!ok, where+"."+name, "is gone") {
			c.report(way == output && slices.Contains(was.Required, name) && !slices.Contains(now.Required, name),
				where+"."+name, "may now be missing")
			c.schema(where+"."+name, way, property, current)
		}
	}
}

func narrows(was, now *Schema) bool {
	raised := func(was, now *float64) bool { return now != nil && (was == nil || *now > *was) }
	lowered := func(was, now *float64) bool { return now != nil && (was == nil || *now < *was) }
	return raised(was.Minimum, now.Minimum) || raised(was.MinLength, now.MinLength) ||
		raised(was.MinItems, now.MinItems) ||
		lowered(was.Maximum, now.Maximum) || lowered(was.MaxLength, now.MaxLength) ||
		lowered(was.MaxItems, now.MaxItems)
}

// within reports whether all of some types are among others. No types stand for any.
func within(some, others Types) bool {
	return len(others) == 0 ||
		len(some) > 0 && !slices.ContainsFunc(some, func(t string) bool { return !slices.Contains(others, t) })
}

func (d *Document) types(s *Schema) Types {
	types := slices.Clone(s.Type)
	for _, alternative := range slices.Concat(s.OneOf, s.AnyOf) {
		types = append(types, d.types(d.Resolve(alternative))...)
	}
	return types
}

// forms returns a schema's alternatives other than null, or the schema if it has none.
func (d *Document) forms(s *Schema) (forms []*Schema) {
	for _, alternative := range slices.Concat(s.OneOf, s.AnyOf) {
		if form := d.Resolve(alternative); !slices.Equal(form.Type, Types{"null"}) {
			forms = append(forms, d.forms(form)...)
		}
	}
	if forms == nil {
		return []*Schema{s}
	}
	return forms
}
