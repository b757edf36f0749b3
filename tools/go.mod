module plaza/tools

go 1.26.0
