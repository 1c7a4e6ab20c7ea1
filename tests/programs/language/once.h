#pragma once
static int declared_once = 4;
