package net.minecraft.nbt;

public enum NbtOps {
  INSTANCE
}
