package com.mojang.brigadier.exceptions;

@SuppressWarnings("serial")
public class CommandSyntaxException extends Exception {}
