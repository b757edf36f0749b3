package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/charset"
	"plaza/internal/core/lottery"
)

type verifyDrawCommand struct {
	File       []byte `arg:"" type:"filecontent" help:"The record of a draw, as JSON; - reads standard input."`
	Commitment string `help:"The commitment that you saw before the draw."`
	Ticket     string `help:"Your ticket, to find its place."`
}

func (c verifyDrawCommand) Run() error {
	saved, err := charset.Decode(c.File, "")
	if err != nil {
		return err
	}
	var record lottery.Record
	if err := json.Unmarshal(saved, &record); err != nil {
		return fmt.Errorf("this is not the record of a draw: %w", err)
	}
	if err := record.Verify(); err != nil {
		return err
	}
	if c.Commitment != "" && !strings.EqualFold(c.Commitment, record.Commitment) {
		return errors.New("the record has another commitment than the one that you saw")
	}
	report := fmt.Sprintf("The seed matches the commitment %s, and gives this order of %d entries.\n",
		record.Commitment, len(record.Entries))
	if c.Ticket != "" {
		place := slices.Index(record.Order, strings.ToLower(c.Ticket)) + 1
		if place == 0 {
			return errors.New("your ticket is not in the record")
		}
		report += fmt.Sprintf("Your ticket has place %d.\n", place)
	}
	_, err = fmt.Print(report)
	return err
}
