package desk

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/sheet"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop"
)

// spreadsheetDigits are the digits of a number that a spreadsheet keeps. It makes zeros of the rest.
const spreadsheetDigits = 15

const (
	orderColumn = iota
	trackingColumn
	carrierColumn
)

// shipmentColumns has what shops and couriers call each column, as sheet.Name reduces it.
var shipmentColumns = [][]string{
	orderColumn: {
		"order", "orderid", "ordernumber", "orderno", "orderreference", "reference", "referencenumber",
		"客户订单号", "商家订单号", "订单号", "订单编号", "客户单号", "订单", "訂單號", "訂單編號",
	},
	trackingColumn: {
		"tracking", "trackingnumber", "trackingno", "trackingcode", "trackingid", "waybill", "waybillnumber",
		"waybillno", "awb", "物流单号", "运单号", "快递单号", "运单号码", "运单编号", "快递号", "邮件号",
		"物流單號", "運單號", "快遞單號",
	},
	carrierColumn: {
		"carrier", "courier", "carriername", "shippingcarrier", "shippingcompany", "trackingcompany",
		"快递公司", "物流公司", "承运商", "快递", "快遞公司",
	},
}

var (
	errColumns = fault.New(fault.Invalid, "no_shipment_columns",
		"The file needs a header with the columns order and tracking, or 订单号 and 运单号.")
	errOrderNumber = fault.New(fault.Invalid, "unreadable_order", "The {column} “{value}” is not an order number.")
	errMangled     = fault.New(fault.Invalid, "mangled_number",
		"The {column} “{value}” looks as if a spreadsheet had rounded or reformatted it. Enter it again from the "+
			"original, with an apostrophe in front.")

	// reformatted matches 1.32097E+17, 1,234,567 and 1234567.00, with any country's marks.
	reformatted = regexp.MustCompile(`^(\d+([.,]\d+)?[eE][+-]\d+|\d[.,]\d+[eE]\d+|` +
		`\d{1,3}([,.'’]\d{3})+([.,]0+)?|\d+[.,]0+)$`)
	// noNumber has what people and programs write for an empty cell.
	noNumber = []string{"", "-", "--", "—", "/", "0", "n/a", "na", "null", "none", "nan", "无", "暂无", "未发货"}
)

// line is one row of a file of shipments, and what has come of it.
type line struct {
	drop.Task // without a tracking number if the row has none
	drop.Outcome

	row int
	// These refuse a number that may have been rounded, unless it proves right.
	orderDoubt, trackingDoubt error
}

func readShipments(file []byte, opts sheet.ImportOptions) (lines []*line, err error) {
	table, err := sheet.OpenImport(file, opts, shipmentColumns)
	if errors.Is(err, sheet.ErrNoHeader) || err == nil && !table.Has(trackingColumn) {
		return nil, errColumns
	}
	if err != nil {
		return nil, err
	}
	intact := false // some long tracking number has kept its last digits, so nothing has rounded that column
	for row := range table.Rows {
		lines = append(lines, readLine(table, row))
		tracking, marked := unwrap(table.Read(row).Text(trackingColumn))
		intact = intact || !marked && isLongNumber(tracking) && !looksRounded(tracking)
	}
	if intact {
		for _, l := range lines {
			l.trackingDoubt = nil
		}
	}
	return lines, nil
}

func readLine(table *sheet.Import, row sheet.Row) *line {
	cells, l := table.Read(row), &line{row: row.Number}
	refuse := func(f *fault.Error, column int) error {
		refused := table.Read(row)
		refused.Refuse(f, column)
		return refused.Err
	}
	tracking, trackingMarked := unwrap(cells.Text(trackingColumn))
	if cells.Err != nil || slices.Contains(noNumber, text.Fold(tracking)) {
		l.Refusal = cells.Err
		return l
	}
	number, numberMarked := unwrap(cells.Text(orderColumn))
	number, hashed := strings.CutPrefix(number, "#")
	l.Order = id.OrNone(strings.TrimSpace(number))
	switch {
	case reformatted.MatchString(number):
		l.Refusal = refuse(errMangled, orderColumn)
	case l.Order == 0:
		l.Refusal = refuse(errOrderNumber, orderColumn)
	case reformatted.MatchString(tracking) || strings.HasPrefix(tracking, "#"): // such as #N/A
		l.Refusal = refuse(errMangled, trackingColumn)
	default:
		l.Parcel, l.Refusal = drop.Shipment{Carrier: cells.Text(carrierColumn), Tracking: tracking}.Clean()
	}
	if !numberMarked && !hashed && looksRounded(number) {
		l.orderDoubt = refuse(errMangled, orderColumn)
	}
	if !trackingMarked && looksRounded(tracking) {
		l.trackingDoubt = refuse(errMangled, trackingColumn)
	}
	return l
}

// unwrap takes off what keeps a number as text in a spreadsheet: '123, `123 or ="123".
func unwrap(cell string) (number string, marked bool) {
	cell = norm.NFKC.String(cell)
	number = strings.TrimLeft(cell, "'`")
	if inner, formula := strings.CutPrefix(number, `="`); formula {
		number = strings.TrimSuffix(inner, `"`)
	}
	return strings.TrimSpace(number), number != cell
}

func isLongNumber(s string) bool { return len(s) > spreadsheetDigits && s == digitsOf(s) }

func looksRounded(s string) bool {
	return isLongNumber(s) && strings.Trim(s[spreadsheetDigits:], "0") == ""
}
