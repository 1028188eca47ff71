package net.minecraft.nbt;

import standin.nbt.Compound;
import standin.nbt.Snbt;

public record CompoundTag(Compound members) {
  /** Unlike the output of a command, this is never truncated. */
  @Override
  public String toString() {
    return Snbt.printComplete(members);
  }
}
